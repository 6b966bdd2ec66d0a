# Out of Go's order, with zero values, text that Go escapes, and quantities that it rewrites.
spec:
  volumes:
    - {name: scratch}
    - {name: cache, emptyDir: {sizeLimit: 1.5Gi}}
    - {name: settings, configMap: {name: web}}
    - {name: claim, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}}}
  serviceAccount: web
  hostNetwork: false
  automountServiceAccountToken: false
  tolerations: []
  containers:
    - image: registry.test:5000/web
      name: web
      args: ["a && b > c", "\u2028é\t"]
      ports: [{containerPort: 80, hostPort: 0}]
      env:
        - {name: EMPTY, value: ""}
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
      resources: {requests: {cpu: 0.0005, memory: 0.1Mi}, limits: {cpu: 1}}
      readinessProbe: {httpGet: {port: http}, periodSeconds: 0}
      livenessProbe: {grpc: {port: 90}}
metadata:
  labels: {app: web}
