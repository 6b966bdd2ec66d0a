# Through Istio, testers reach the new version by a header, and it gets a copy of some requests, before any user does.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: testers
spec:
  replicas: 2
  selector:
    matchLabels:
      app: testers
  template:
    metadata:
      labels:
        app: testers
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      stableService: testers-stable
      canaryService: testers-canary
      scaleDownDelaySeconds: 5
      trafficRouting:
        managedRoutes: # In order of precedence. They are removed when the update ends.
        - name: by-header
        - name: copy
        istio:
          virtualService:
            name: testers
            routes: [primary]
      steps:
      - setCanaryScale: {replicas: 1}
      - setHeaderRoute:
          name: by-header
          match:
          - headerName: X-Canary
            headerValue: {exact: always}
      - setMirrorRoute:
          name: copy
          percentage: 10
          match:
          - method: {exact: GET}
      - pause: {duration: 3s}
      - setWeight: 50
      - setCanaryScale: {matchTrafficWeight: true}
      - pause: {duration: 3s}
---
apiVersion: v1
kind: Service
metadata:
  name: testers-stable
spec:
  selector:
    app: testers
  ports:
  - port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: testers-canary
spec:
  selector:
    app: testers
  ports:
  - port: 80
    targetPort: 8080
---
apiVersion: networking.istio.io/v1alpha3
kind: VirtualService
metadata:
  name: testers
spec:
  hosts: [testers.example.com]
  http:
  - name: primary
    route:
    - destination: {host: testers-stable}
      weight: 100
    - destination: {host: testers-canary}
      weight: 0
