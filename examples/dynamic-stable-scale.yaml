# The stable version gives up pods as it gives up traffic. That saves capacity, but an abort must wait for pods.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: lean
spec:
  replicas: 6
  selector:
    matchLabels:
      app: lean
  template:
    metadata:
      labels:
        app: lean
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      stableService: lean-stable
      canaryService: lean-canary
      dynamicStableScale: true
      minPodsPerReplicaSet: 2 # No version with traffic has fewer.
      trafficRouting:
        nginx:
          stableIngress: lean
      steps:
      - setWeight: 10
      - pause: {duration: 3s}
      - setWeight: 50
      - pause: {duration: 3s}
      - setWeight: 90
      - pause: {duration: 3s}
---
apiVersion: v1
kind: Service
metadata:
  name: lean-stable
spec:
  selector:
    app: lean
  ports:
  - port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: lean-canary
spec:
  selector:
    app: lean
  ports:
  - port: 80
    targetPort: 8080
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: lean
spec:
  ingressClassName: nginx
  rules:
  - host: lean.example.com
    http:
      paths:
      - path: /
        pathType: Prefix
        backend:
          service:
            name: lean-stable
            port:
              number: 80
