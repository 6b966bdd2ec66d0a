# Setting restartAt to the present time replaces every older pod by eviction, as fast as the budget allows.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: worker
spec:
  replicas: 3
  restartAt: "2025-01-01T00:00:00Z"
  selector:
    matchLabels:
      app: worker
  template:
    metadata:
      labels:
        app: worker
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      maxUnavailable: 1 # Also paces a restart.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: worker
spec:
  minAvailable: 2
  selector:
    matchLabels:
      app: worker
