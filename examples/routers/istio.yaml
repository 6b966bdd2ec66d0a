# Istio splits between two Services.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: via-istio
spec:
  replicas: 4
  selector:
    matchLabels:
      app: via-istio
  template:
    metadata:
      labels:
        app: via-istio
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      stableService: via-istio-stable
      canaryService: via-istio-canary
      scaleDownDelaySeconds: 5
      trafficRouting:
        istio:
          virtualService:
            name: via-istio
            routes: [main]
        managedRoutes:
        - name: via-istio-testers
      steps:
      - setWeight: 20
      - setHeaderRoute:
          name: via-istio-testers
          match:
          - headerName: X-Tester
            headerValue: {exact: "yes"}
      - pause: {duration: 3s}
      - setWeight: 60
      - pause: {duration: 3s}
---
apiVersion: v1
kind: Service
metadata:
  name: via-istio-stable
spec:
  selector:
    app: via-istio
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: via-istio-canary
spec:
  selector:
    app: via-istio
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: networking.istio.io/v1beta1
kind: VirtualService
metadata:
  name: via-istio
spec:
  hosts: [via-istio-stable]
  http:
  - name: main
    route:
    - destination: {host: via-istio-stable}
      weight: 100
    - destination: {host: via-istio-canary}
      weight: 0
