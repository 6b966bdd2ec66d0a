# template.yaml as kube-apiserver 1.34 stores it in a ReplicaSet.
metadata:
  labels: {app: web, rollouts-pod-template-hash: falsified}
spec:
  automountServiceAccountToken: false
  containers:
  - args: [a && b > c, "\L\xE9\t"]
    env:
    - {name: EMPTY}
    - name: POD
      valueFrom:
        fieldRef: {apiVersion: v1, fieldPath: metadata.name}
    - name: CPU
      valueFrom:
        resourceFieldRef: {divisor: '0', resource: limits.cpu}
    image: registry.test:5000/web
    imagePullPolicy: Always
    livenessProbe:
      failureThreshold: 3
      grpc: {port: 90, service: ''}
      periodSeconds: 10
      successThreshold: 1
      timeoutSeconds: 1
    name: web
    ports:
    - {containerPort: 80, protocol: TCP}
    readinessProbe:
      failureThreshold: 3
      httpGet: {path: /, port: http, scheme: HTTP}
      periodSeconds: 10
      successThreshold: 1
      timeoutSeconds: 1
    resources:
      limits: {cpu: '1'}
      requests: {cpu: 1m, memory: 104857600m}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  dnsPolicy: ClusterFirst
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  serviceAccount: web
  serviceAccountName: web
  terminationGracePeriodSeconds: 30
  volumes:
  - emptyDir: {}
    name: scratch
  - emptyDir: {sizeLimit: 1536Mi}
    name: cache
  - configMap: {defaultMode: 420, name: web}
    name: settings
  - ephemeral:
      volumeClaimTemplate:
        metadata: {}
        spec:
          accessModes: [ReadWriteOnce]
          resources:
            requests: {storage: 1Gi}
          volumeMode: Filesystem
    name: claim
