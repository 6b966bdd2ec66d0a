# The controller creates the TrafficSplit, for requests to the stable Service.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: via-smi
spec:
  replicas: 4
  selector:
    matchLabels:
      app: via-smi
  template:
    metadata:
      labels:
        app: via-smi
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      stableService: via-smi-stable
      canaryService: via-smi-canary
      scaleDownDelaySeconds: 5
      trafficRouting:
        smi:
          trafficSplitName: via-smi
      steps:
      - setWeight: 20
      - pause: {duration: 3s}
      - setWeight: 60
      - pause: {duration: 3s}
---
apiVersion: v1
kind: Service
metadata:
  name: via-smi-stable
spec:
  selector:
    app: via-smi
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: via-smi-canary
spec:
  selector:
    app: via-smi
  ports:
  - name: http
    port: 80
    targetPort: 8080
