# An IngressRoute leads to a TraefikService, whose weights the controller sets.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: via-traefik
spec:
  replicas: 4
  selector:
    matchLabels:
      app: via-traefik
  template:
    metadata:
      labels:
        app: via-traefik
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      stableService: via-traefik-stable
      canaryService: via-traefik-canary
      scaleDownDelaySeconds: 5
      trafficRouting:
        traefik:
          weightedTraefikServiceName: via-traefik
      steps:
      - setWeight: 20
      - pause: {duration: 3s}
      - setWeight: 60
      - pause: {duration: 3s}
---
apiVersion: v1
kind: Service
metadata:
  name: via-traefik-stable
spec:
  selector:
    app: via-traefik
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: via-traefik-canary
spec:
  selector:
    app: via-traefik
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: traefik.io/v1alpha1
kind: TraefikService
metadata:
  name: via-traefik
spec:
  weighted:
    services:
    - {name: via-traefik-stable, port: 80, weight: 100}
    - {name: via-traefik-canary, port: 80, weight: 0}
---
apiVersion: traefik.io/v1alpha1
kind: IngressRoute
metadata:
  name: via-traefik
spec:
  routes:
  - kind: Rule
    match: Host(`shop.example.com`)
    services:
    - {kind: TraefikService, name: via-traefik}
