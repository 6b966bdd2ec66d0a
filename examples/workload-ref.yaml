# From a Deployment to a Rollout. The pod template stays in the Deployment, and an edit there starts an update.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: legacy
spec:
  replicas: 2
  selector:
    matchLabels:
      app: legacy
  template:
    metadata:
      labels:
        app: legacy
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: legacy
spec:
  replicas: 2
  workloadRef:
    apiVersion: apps/v1
    kind: Deployment
    name: legacy
    scaleDown: progressively # The Deployment loses its pods as the Rollout's become ready. Or: onsuccess, never.
  strategy:
    canary:
      steps:
      - setWeight: 50
      - pause: {duration: 3s}
---
apiVersion: v1
kind: Service
metadata:
  name: legacy
spec:
  selector:
    app: legacy
  ports:
  - port: 80
    targetPort: 8080
