# Generated from deploy/chart by packaging/manifests.
apiVersion: v1
kind: Namespace
metadata:
  name: argo-rollouts
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "argo-rollouts"
  namespace: "argo-rollouts"
  labels:
    app.kubernetes.io/name: "argo-rollouts"
    app.kubernetes.io/component: rollouts-controller
    app.kubernetes.io/part-of: argo-rollouts
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argo-rollouts-tidegate
  labels:
    app.kubernetes.io/name: "argo-rollouts"
    app.kubernetes.io/component: rollouts-controller
    app.kubernetes.io/part-of: argo-rollouts
rules:
  - {"apiGroups":["argoproj.io"],"resources":["rollouts"],"verbs":["get","list","watch","patch"]}
  - {"apiGroups":["argoproj.io"],"resources":["rollouts/status"],"verbs":["patch"]}
  - {"apiGroups":["argoproj.io"],"resources":["analysisruns","experiments"],"verbs":["get","list","watch","create","patch","delete"]}
  - {"apiGroups":["argoproj.io"],"resources":["analysistemplates","clusteranalysistemplates"],"verbs":["list","watch"]}
  - {"apiGroups":["argoproj.io"],"resources":["rollouts/finalizers","analysisruns/finalizers","experiments/finalizers"],"verbs":["update"]}
  - {"apiGroups":["apps"],"resources":["replicasets"],"verbs":["get","list","watch","create","patch","delete"]}
  - {"apiGroups":[""],"resources":["services"],"verbs":["get","list","watch","create","patch","delete"]}
  - {"apiGroups":[""],"resources":["configmaps"],"verbs":["get","list","watch","create","patch","delete"]}
  - {"apiGroups":[""],"resources":["pods"],"verbs":["get","list","watch","patch"]}
  - {"apiGroups":[""],"resources":["pods/eviction"],"verbs":["create"]}
  - {"apiGroups":[""],"resources":["events"],"verbs":["create","patch"]}
  - {"apiGroups":["delivery.tidegate"],"resources":["releasepolicies","clusterreleasepolicies","releasegroups"],"verbs":["get","list","watch"]}
  - {"apiGroups":["delivery.tidegate"],"resources":["releasepolicies/status","clusterreleasepolicies/status","releasegroups/status"],"verbs":["patch"]}
  - {"apiGroups":["delivery.tidegate"],"resources":["approvals"],"verbs":["list","watch","delete"]}
  - {"apiGroups":["delivery.tidegate"],"resources":["releases"],"verbs":["get","list","watch","create","patch","delete"]}
  - {"apiGroups":[""],"resources":["namespaces"],"verbs":["list","watch"]}
  - {"apiGroups":["autoscaling"],"resources":["horizontalpodautoscalers"],"verbs":["list","watch"]}
  - {"apiGroups":["apps"],"resources":["deployments"],"verbs":["get","list","watch","patch"]}
  - {"apiGroups":[""],"resources":["podtemplates"],"verbs":["list","watch"]}
  - {"apiGroups":["apps"],"resources":["statefulsets","daemonsets"],"verbs":["get","list","watch","patch"]}
  - {"apiGroups":["apps"],"resources":["controllerrevisions"],"verbs":["get","list","watch","patch","delete"]}
  - {"apiGroups":[""],"resources":["pods"],"verbs":["delete"]}
  - {"apiGroups":[""],"resources":["nodes"],"verbs":["list"]}
  - {"apiGroups":["batch"],"resources":["jobs"],"verbs":["get","list","watch","create","patch","delete"]}
  - {"apiGroups":[""],"resources":["secrets"],"verbs":["get"]}
  - {"apiGroups":["networking.k8s.io"],"resources":["ingresses"],"verbs":["get","list","watch","create","patch","delete"]}
  - {"apiGroups":["elbv2.k8s.aws"],"resources":["targetgroupbindings"],"verbs":["get","list","watch"]}
  - {"apiGroups":[""],"resources":["endpoints"],"verbs":["get"]}
  - {"apiGroups":["networking.istio.io"],"resources":["virtualservices","destinationrules"],"verbs":["get","list","watch","patch"]}
  - {"apiGroups":["gateway.networking.k8s.io"],"resources":["httproutes","grpcroutes","tcproutes","tlsroutes"],"verbs":["get","list","watch","patch"]}
  - {"apiGroups":["gateway.networking.k8s.io"],"resources":["gateways","gatewayclasses"],"verbs":["get"]}
  - {"apiGroups":["split.smi-spec.io"],"resources":["trafficsplits"],"verbs":["get","list","watch","create","patch","delete"]}
  - {"apiGroups":["getambassador.io"],"resources":["mappings"],"verbs":["get","list","watch","create","patch","delete"]}
  - {"apiGroups":["appmesh.k8s.aws"],"resources":["virtualservices"],"verbs":["list","watch"]}
  - {"apiGroups":["appmesh.k8s.aws"],"resources":["virtualrouters","virtualnodes"],"verbs":["get","list","watch","patch"]}
  - {"apiGroups":["traefik.io","traefik.containo.us"],"resources":["traefikservices"],"verbs":["get","list","watch","patch"]}
  - {"apiGroups":["apisix.apache.org"],"resources":["apisixroutes"],"verbs":["get","list","watch","create","patch","delete"]}
  - {"apiGroups":["route.openshift.io"],"resources":["routes"],"verbs":["get","list","watch","patch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argo-rollouts-aggregate-to-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    app.kubernetes.io/part-of: argo-rollouts
rules:
  - apiGroups: [argoproj.io]
    resources: [rollouts, rollouts/scale, experiments, analysistemplates, clusteranalysistemplates, analysisruns]
    verbs: [get, list, watch]
  - apiGroups: [delivery.tidegate]
    resources: [releasepolicies, releasegroups, approvals, releases]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argo-rollouts-aggregate-to-edit
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    app.kubernetes.io/part-of: argo-rollouts
rules:
  - apiGroups: [argoproj.io]
    resources: [rollouts, rollouts/scale, experiments, analysistemplates, clusteranalysistemplates, analysisruns]
    verbs: [get, list, watch]
  - apiGroups: [delivery.tidegate]
    resources: [releasepolicies, releasegroups, approvals, releases]
    verbs: [get, list, watch]
  - apiGroups: [delivery.tidegate]
    resources: [releasegroups]
    verbs: [create, update, patch, delete]
  # Promoting, aborting and retrying are writes to the status.
  - apiGroups: [argoproj.io]
    resources: [rollouts, rollouts/scale, rollouts/status, experiments, analysistemplates, clusteranalysistemplates, analysisruns]
    verbs: [get, create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argo-rollouts-aggregate-to-admin
  labels:
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    app.kubernetes.io/part-of: argo-rollouts
rules:
  - apiGroups: [argoproj.io]
    resources: [rollouts, rollouts/scale, experiments, analysistemplates, clusteranalysistemplates, analysisruns]
    verbs: [get, list, watch]
  - apiGroups: [delivery.tidegate]
    resources: [releasepolicies, releasegroups, approvals, releases]
    verbs: [get, list, watch]
  - apiGroups: [delivery.tidegate]
    resources: [releasegroups]
    verbs: [create, update, patch, delete]
  # Promoting, aborting and retrying are writes to the status.
  - apiGroups: [argoproj.io]
    resources: [rollouts, rollouts/scale, rollouts/status, experiments, analysistemplates, clusteranalysistemplates, analysisruns]
    verbs: [get, create, update, patch, delete, deletecollection]
---
# Bind it to those who may approve. It gives no right on any Rollout.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argo-rollouts-approver
rules:
  - apiGroups: [delivery.tidegate]
    resources: [approvals]
    verbs: ["create"]
  - apiGroups: [delivery.tidegate]
    resources: [releases]
    verbs: [get, list]
---
# Bind it to those who may approve. It gives no right on any Rollout.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: argo-rollouts-emergency-approver
rules:
  - apiGroups: [delivery.tidegate]
    resources: [approvals]
    verbs: ["create","override"]
  - apiGroups: [delivery.tidegate]
    resources: [releases]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: argo-rollouts-tidegate
  labels:
    app.kubernetes.io/name: "argo-rollouts"
    app.kubernetes.io/component: rollouts-controller
    app.kubernetes.io/part-of: argo-rollouts
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: argo-rollouts-tidegate
subjects:
  - kind: ServiceAccount
    name: "argo-rollouts"
    namespace: "argo-rollouts"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: argo-rollouts-tidegate-home
  namespace: "argo-rollouts"
  labels:
    app.kubernetes.io/name: "argo-rollouts"
    app.kubernetes.io/component: rollouts-controller
    app.kubernetes.io/part-of: argo-rollouts
rules:
  - {"apiGroups":["coordination.k8s.io"],"resources":["leases"],"verbs":["get","create","patch"]}
  - {"apiGroups":[""],"resourceNames":["argo-rollouts-config"],"resources":["configmaps"],"verbs":["get"]}
  - {"apiGroups":[""],"resources":["secrets"],"verbs":["list"]}
  - {"apiGroups":[""],"resourceNames":["argo-rollouts-notification-configmap","argo-rollouts-notification-secret"],"resources":["configmaps","secrets"],"verbs":["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: argo-rollouts-tidegate-home
  namespace: "argo-rollouts"
  labels:
    app.kubernetes.io/name: "argo-rollouts"
    app.kubernetes.io/component: rollouts-controller
    app.kubernetes.io/part-of: argo-rollouts
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: argo-rollouts-tidegate-home
subjects:
  - kind: ServiceAccount
    name: "argo-rollouts"
    namespace: "argo-rollouts"
---
apiVersion: v1
kind: Service
metadata:
  name: argo-rollouts-metrics
  namespace: "argo-rollouts"
  labels:
    app.kubernetes.io/name: argo-rollouts-metrics
    app.kubernetes.io/component: server
    app.kubernetes.io/part-of: argo-rollouts
spec:
  selector:
    app.kubernetes.io/name: "argo-rollouts"
  ports:
    - name: metrics
      port: 8090
      targetPort: metrics
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "argo-rollouts"
  namespace: "argo-rollouts"
  labels:
    app.kubernetes.io/name: "argo-rollouts"
    app.kubernetes.io/component: rollouts-controller
    app.kubernetes.io/part-of: argo-rollouts
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: argo-rollouts
  template:
    metadata:
      labels:
        app.kubernetes.io/name: argo-rollouts
    spec:
      serviceAccountName: "argo-rollouts"
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: "argo-rollouts"
          image: "tidegate:0.1.0"
          imagePullPolicy: IfNotPresent
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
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
            limits:
              ephemeral-storage: 1Gi
            requests:
              cpu: 20m
              memory: 64Mi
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
      volumes:
        - name: plugin-bin
          emptyDir: {}
        - name: tmp
          emptyDir: {}
