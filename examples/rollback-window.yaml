# Going back to a recent version skips the steps, and little history is kept.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: recent
spec:
  replicas: 2
  rollbackWindow:
    revisions: 2
  revisionHistoryLimit: 3 # Empty ReplicaSets to keep. The window reaches no further back than these.
  analysis:
    successfulRunHistoryLimit: 1
    unsuccessfulRunHistoryLimit: 3
  selector:
    matchLabels:
      app: recent
  template:
    metadata:
      labels:
        app: recent
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      steps:
      - setWeight: 50
      - pause: {duration: 3s}
