# A canary without a traffic router: a weight is a share of the pods behind one Service.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: basic
spec:
  replicas: 4
  selector:
    matchLabels:
      app: basic
  template:
    metadata:
      labels:
        app: basic
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      maxSurge: 1
      maxUnavailable: 0
      steps:
      - setWeight: 25
      - pause: {} # Until somebody promotes it.
      - setWeight: 50
      - pause: {duration: 3s}
---
apiVersion: v1
kind: Service
metadata:
  name: basic
spec:
  selector:
    app: basic
  ports:
  - port: 80
    targetPort: 8080
