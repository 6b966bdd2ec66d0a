# The controller creates the Ingress via-nginx-via-nginx-canary, and weights it.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: via-nginx
spec:
  replicas: 4
  selector:
    matchLabels:
      app: via-nginx
  template:
    metadata:
      labels:
        app: via-nginx
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      stableService: via-nginx-stable
      canaryService: via-nginx-canary
      scaleDownDelaySeconds: 5
      trafficRouting:
        nginx:
          stableIngress: via-nginx
      steps:
      - setWeight: 20
      - pause: {duration: 3s}
      - setWeight: 60
      - pause: {duration: 3s}
---
apiVersion: v1
kind: Service
metadata:
  name: via-nginx-stable
spec:
  selector:
    app: via-nginx
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: via-nginx-canary
spec:
  selector:
    app: via-nginx
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: via-nginx
spec:
  ingressClassName: nginx
  rules:
  - host: shop.example.com
    http:
      paths:
      - path: /
        pathType: Prefix
        backend:
          service:
            name: via-nginx-stable
            port: {number: 80}
