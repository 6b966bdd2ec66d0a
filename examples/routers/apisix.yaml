# The header route becomes an ApisixRoute of its own.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: via-apisix
spec:
  replicas: 4
  selector:
    matchLabels:
      app: via-apisix
  template:
    metadata:
      labels:
        app: via-apisix
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      stableService: via-apisix-stable
      canaryService: via-apisix-canary
      scaleDownDelaySeconds: 5
      trafficRouting:
        apisix:
          route:
            name: via-apisix
            rules: [main]
        managedRoutes:
        - name: via-apisix-testers
      steps:
      - setWeight: 20
      - setHeaderRoute:
          name: via-apisix-testers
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
  name: via-apisix-stable
spec:
  selector:
    app: via-apisix
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: via-apisix-canary
spec:
  selector:
    app: via-apisix
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: apisix.apache.org/v2
kind: ApisixRoute
metadata:
  name: via-apisix
spec:
  http:
  - name: main
    match:
      hosts: [shop.example.com]
      paths: ["/*"]
    backends:
    - {serviceName: via-apisix-stable, servicePort: 80, weight: 100}
    - {serviceName: via-apisix-canary, servicePort: 80, weight: 0}
