# New pods keep off the old version's nodes, so that those nodes can be removed after the update.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: apart
spec:
  replicas: 2
  selector:
    matchLabels:
      app: apart
  template:
    metadata:
      labels:
        app: apart
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    blueGreen:
      activeService: apart
      scaleDownDelaySeconds: 5
      antiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
          weight: 100
---
apiVersion: v1
kind: Service
metadata:
  name: apart
spec:
  selector:
    app: apart
  ports:
  - port: 80
    targetPort: 8080
