# Pods and traffic move apart: two new pods warm up without traffic, and only then does the weight rise.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: warm
spec:
  replicas: 4
  selector:
    matchLabels:
      app: warm
  template:
    metadata:
      labels:
        app: warm
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      stableService: warm-stable
      canaryService: warm-canary
      scaleDownDelaySeconds: 5
      trafficRouting:
        nginx:
          stableIngress: warm
      steps:
      - setCanaryScale: {replicas: 2}
      - pause: {duration: 3s}
      - setWeight: 10
      - setWeight: 50
      - setCanaryScale: {matchTrafficWeight: true} # From here the pods follow the weight again.
      - setWeight: 75
      - pause: {duration: 3s}
---
apiVersion: v1
kind: Service
metadata:
  name: warm-stable
spec:
  selector:
    app: warm
  ports:
  - port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: warm-canary
spec:
  selector:
    app: warm
  ports:
  - port: 80
    targetPort: 8080
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: warm
spec:
  ingressClassName: nginx
  rules:
  - host: warm.example.com
    http:
      paths:
      - path: /
        pathType: Prefix
        backend:
          service:
            name: warm-stable
            port:
              number: 80
