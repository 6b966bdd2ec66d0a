# Pods carry a label for their present role, for dashboards and queries. It changes without a restart.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: roles
spec:
  replicas: 2
  selector:
    matchLabels:
      app: roles
  template:
    metadata:
      labels:
        app: roles
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      canaryMetadata:
        labels:
          role: canary
      stableMetadata:
        labels:
          role: stable
      steps:
      - setWeight: 50
      - pause: {duration: 3s}
