# Blue-green: the new version is checked behind a preview Service, gets all traffic at once, and is checked again.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: checkout
spec:
  replicas: 3
  selector:
    matchLabels:
      app: checkout
  template:
    metadata:
      labels:
        app: checkout
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    blueGreen:
      activeService: checkout
      previewService: checkout-preview
      previewReplicaCount: 1 # The rest start once the first check has passed.
      scaleDownDelaySeconds: 5 # How long the old pods stay as a way back.
      prePromotionAnalysis:
        templates:
        - templateName: checkout-check
        args:
        - name: service
          value: checkout-preview
      postPromotionAnalysis: # A failure switches back.
        templates:
        - templateName: checkout-check
        args:
        - name: service
          value: checkout
---
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: checkout-check
spec:
  args:
  - name: service
  metrics:
  - name: responds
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
                command: [echo, "checking {{args.service}}"] # Put a real check here: exit 0 is a pass.
---
apiVersion: v1
kind: Service
metadata:
  name: checkout
spec:
  selector:
    app: checkout
  ports:
  - port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: checkout-preview
spec:
  selector:
    app: checkout
  ports:
  - port: 80
    targetPort: 8080
