# For a namespace that belongs to a Mesh.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: via-app-mesh
spec:
  replicas: 4
  selector:
    matchLabels:
      app: via-app-mesh
  template:
    metadata:
      labels:
        app: via-app-mesh
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      stableService: via-app-mesh-stable
      canaryService: via-app-mesh-canary
      scaleDownDelaySeconds: 5
      trafficRouting:
        appMesh:
          virtualService:
            name: via-app-mesh
          virtualNodeGroup:
            stableVirtualNodeRef: {name: via-app-mesh-stable}
            canaryVirtualNodeRef: {name: via-app-mesh-canary}
      steps:
      - setWeight: 20
      - pause: {duration: 3s}
      - setWeight: 60
      - pause: {duration: 3s}
---
apiVersion: v1
kind: Service
metadata:
  name: via-app-mesh-stable
spec:
  selector:
    app: via-app-mesh
  ports:
  - name: http
    port: 8080
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: via-app-mesh-canary
spec:
  selector:
    app: via-app-mesh
  ports:
  - name: http
    port: 8080
    targetPort: 8080
---
apiVersion: appmesh.k8s.aws/v1beta2
kind: VirtualService
metadata:
  name: via-app-mesh
spec:
  provider:
    virtualRouter:
      virtualRouterRef: {name: via-app-mesh}
---
apiVersion: appmesh.k8s.aws/v1beta2
kind: VirtualRouter
metadata:
  name: via-app-mesh
spec:
  listeners:
  - portMapping: {port: 8080, protocol: http}
  routes:
  - name: main
    httpRoute:
      match: {prefix: /}
      action:
        weightedTargets:
        - virtualNodeRef: {name: via-app-mesh-stable}
          weight: 100
        - virtualNodeRef: {name: via-app-mesh-canary}
          weight: 0
---
apiVersion: appmesh.k8s.aws/v1beta2
kind: VirtualNode
metadata:
  name: via-app-mesh-stable
spec:
  podSelector:
    matchLabels:
      app: via-app-mesh
      rollouts-pod-template-hash: stable-hash # The controller replaces this.
  listeners:
  - portMapping: {port: 8080, protocol: http}
  serviceDiscovery:
    dns:
      hostname: via-app-mesh-stable.default.svc.cluster.local
---
apiVersion: appmesh.k8s.aws/v1beta2
kind: VirtualNode
metadata:
  name: via-app-mesh-canary
spec:
  podSelector:
    matchLabels:
      app: via-app-mesh
      rollouts-pod-template-hash: canary-hash # The controller replaces this.
  listeners:
  - portMapping: {port: 8080, protocol: http}
  serviceDiscovery:
    dns:
      hostname: via-app-mesh-canary.default.svc.cluster.local
