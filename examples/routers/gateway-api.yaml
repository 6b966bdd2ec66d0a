# An HTTPRoute of the Gateway named edge. No plugin needs to be installed.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: via-gateway
spec:
  replicas: 4
  selector:
    matchLabels:
      app: via-gateway
  template:
    metadata:
      labels:
        app: via-gateway
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      stableService: via-gateway-stable
      canaryService: via-gateway-canary
      scaleDownDelaySeconds: 5
      trafficRouting:
        plugins:
          argoproj-labs/gatewayAPI:
            httpRoute: via-gateway
        managedRoutes:
        - name: via-gateway-testers
      steps:
      - setWeight: 20
      - setHeaderRoute:
          name: via-gateway-testers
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
  name: via-gateway-stable
spec:
  selector:
    app: via-gateway
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: via-gateway-canary
spec:
  selector:
    app: via-gateway
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: via-gateway
spec:
  parentRefs:
  - name: edge
  hostnames: [shop.example.com]
  rules:
  - backendRefs:
    - {name: via-gateway-stable, port: 80, weight: 100}
    - {name: via-gateway-canary, port: 80, weight: 0}
