# Weights out of 1000, for a first step of half a percent.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: fine
spec:
  replicas: 2
  selector:
    matchLabels:
      app: fine
  template:
    metadata:
      labels:
        app: fine
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      stableService: fine-stable
      canaryService: fine-canary
      scaleDownDelaySeconds: 5
      trafficRouting:
        maxTrafficWeight: 1000
        nginx:
          stableIngress: fine
      steps:
      - setWeight: 5
      - pause: {duration: 3s}
      - setWeight: 500
      - pause: {duration: 3s}
---
apiVersion: v1
kind: Service
metadata:
  name: fine-stable
spec:
  selector:
    app: fine
  ports:
  - port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: fine-canary
spec:
  selector:
    app: fine
  ports:
  - port: 80
    targetPort: 8080
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: fine
spec:
  ingressClassName: nginx
  rules:
  - host: fine.example.com
    http:
      paths:
      - path: /
        pathType: Prefix
        backend:
          service:
            name: fine-stable
            port:
              number: 80
