# During an update the controller adds the Mapping via-ambassador-canary.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: via-ambassador
spec:
  replicas: 4
  selector:
    matchLabels:
      app: via-ambassador
  template:
    metadata:
      labels:
        app: via-ambassador
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      stableService: via-ambassador-stable
      canaryService: via-ambassador-canary
      scaleDownDelaySeconds: 5
      trafficRouting:
        ambassador:
          mappings: [via-ambassador]
      steps:
      - setWeight: 20
      - pause: {duration: 3s}
      - setWeight: 60
      - pause: {duration: 3s}
---
apiVersion: v1
kind: Service
metadata:
  name: via-ambassador-stable
spec:
  selector:
    app: via-ambassador
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: via-ambassador-canary
spec:
  selector:
    app: via-ambassador
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: getambassador.io/v2
kind: Mapping
metadata:
  name: via-ambassador
spec:
  prefix: /shop/
  service: via-ambassador-stable:80
