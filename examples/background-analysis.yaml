# An analysis that runs beside the steps. It includes a template that the whole cluster shares, and has a metric on trial.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: watched
spec:
  replicas: 2
  selector:
    matchLabels:
      app: watched
  template:
    metadata:
      labels:
        app: watched
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      analysis:
        startingStep: 1
        templates:
        - templateName: watched-health
        dryRun: # Measured and recorded, but it never aborts the update.
        - metricName: on-trial
        measurementRetention:
        - metricName: errors
          limit: 20
      steps:
      - setWeight: 50
      - pause: {duration: 8s}
---
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: watched-health
spec:
  templates:
  - templateName: shared-errors
    clusterScope: true
  metrics:
  - name: on-trial
    interval: 5s
    provider:
      job:
        spec:
          backoffLimit: 0
          template:
            spec:
              restartPolicy: Never
              containers:
              - name: check
                image: busybox:1.37
                command: [echo, "trying a new check"] # Put a real check here: exit 0 is a pass.
---
apiVersion: argoproj.io/v1alpha1
kind: ClusterAnalysisTemplate
metadata:
  name: shared-errors
spec:
  metrics:
  - name: errors
    interval: 5s
    failureLimit: 1 # The second failure aborts.
    provider:
      job:
        spec:
          backoffLimit: 0
          template:
            spec:
              restartPolicy: Never
              containers:
              - name: check
                image: busybox:1.37
                command: [echo, "counting errors"] # Put a real check here: exit 0 is a pass.
