# Before the update starts, fresh pods of both versions run side by side, and an analysis compares them.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: search
spec:
  replicas: 2
  selector:
    matchLabels:
      app: search
  template:
    metadata:
      labels:
        app: search
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      steps:
      - experiment:
          scaleDownDelaySeconds: 1
          templates:
          - name: baseline
            specRef: stable
          - name: candidate
            specRef: canary
            service: {} # A Service for these pods alone.
          analyses:
          - name: compare
            templateName: search-compare
            requiredForCompletion: true # The Experiment lasts as long as this analysis.
            args:
            - name: baseline
              value: "{{templates.baseline.podTemplateHash}}"
            - name: candidate
              value: "{{templates.candidate.podTemplateHash}}"
      - setWeight: 50
      - pause: {duration: 3s}
---
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: search-compare
spec:
  args:
  - name: baseline
  - name: candidate
  metrics:
  - name: compare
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
                command: [echo, "comparing {{args.candidate}} with {{args.baseline}}"] # Put a real check here: exit 0 is a pass.
