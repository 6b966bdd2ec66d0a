{{- $args := list }}
{{- if .Values.namespaced }}{{ $args = append $args "--namespaced" }}{{ end }}
{{- with .Values.namespaces }}{{ $args = append $args (printf "--namespaces=%s" (join "," .)) }}{{ end }}
{{- with .Values.instanceId }}{{ $args = append $args (printf "--instance-id=%s" .) }}{{ end }}
{{- if .Values.notifications.selfService }}{{ $args = append $args "--self-service-notification-enabled" }}{{ end }}
{{- $annotations := deepCopy .Values.podAnnotations }}
{{- /* The controller reads its ConfigMap only at start. */}}
{{- with .Values.config }}{{ $_ := set $annotations "checksum/config" (toJson . | sha256sum) }}{{ end }}
{{- $shards := int .Values.shards }}
{{- if and (gt $shards 1) .Values.namespaced }}{{ fail "shards split namespaces, so they cannot be combined with namespaced" }}{{ end }}
{{- range $index := until $shards }}
{{- with $ }}
{{- $name := .Values.name }}
{{- $flags := $args }}
{{- $selector := include "tidegate.selector" . | fromYaml }}
{{- if gt $shards 1 }}
{{- $name = printf "%s-%d" $name $index }}
{{- $flags = append $flags (printf "--shard=%d/%d" $index $shards) }}
{{- $_ := set $selector "tidegate/shard" (toString $index) }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ quote $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "tidegate.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (deepCopy $selector) .Values.podLabels | toYaml | nindent 8 }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ .Values.name | quote }}
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      {{- range $field := list "imagePullSecrets" "initContainers" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if gt (int .Values.replicas) 1 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- toYaml $selector | nindent 14 }}
      {{- end }}
      containers:
        - name: {{ .Values.name | quote }}
          image: {{ include "tidegate.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          {{- with concat $flags .Values.extraArgs }}
          args:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            {{- with .Values.prometheus.address }}
            - name: ARGO_ROLLOUTS_PROMETHEUS_ADDRESS
              value: {{ quote . }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: metrics
              containerPort: 8090
            - name: healthz
              containerPort: 8080
          livenessProbe:
            httpGet:
              path: /healthz
              port: healthz
            periodSeconds: 20
            timeoutSeconds: 10
          readinessProbe:
            httpGet:
              path: /readyz
              port: healthz
            periodSeconds: 5
            timeoutSeconds: 10
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: plugin-bin
              mountPath: /home/argo-rollouts/plugin-bin
            - name: tmp
              mountPath: /tmp
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: plugin-bin
          emptyDir: {}
        - name: tmp
          emptyDir: {}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
{{- end }}
