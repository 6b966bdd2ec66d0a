# A step need not wait for the last straggler: it is done when 80% of its pods are available.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: many
spec:
  replicas: 10
  progressDeadlineSeconds: 120
  progressDeadlineAbort: true # Without progress for that long, the update is aborted.
  selector:
    matchLabels:
      app: many
  template:
    metadata:
      labels:
        app: many
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      replicaProgressThreshold:
        type: Percent
        value: 80
      steps:
      - setWeight: 50
      - pause: {duration: 3s}
