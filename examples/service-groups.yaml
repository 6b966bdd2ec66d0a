# One workload behind a TCP and a UDP Service, which switch together.
# The two additional* fields need Tidegate's CRDs.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: game
spec:
  replicas: 2
  selector:
    matchLabels:
      app: game
  template:
    metadata:
      labels:
        app: game
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    blueGreen:
      activeService: game-tcp
      additionalActiveServices: [game-udp]
      previewService: game-tcp-preview
      additionalPreviewServices: [game-udp-preview]
      autoPromotionSeconds: 3
      scaleDownDelaySeconds: 5
---
apiVersion: v1
kind: Service
metadata:
  name: game-tcp
spec:
  selector:
    app: game
  ports:
  - port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: game-udp
spec:
  selector:
    app: game
  ports:
  - port: 7777
    targetPort: 7777
    protocol: UDP
---
apiVersion: v1
kind: Service
metadata:
  name: game-tcp-preview
spec:
  selector:
    app: game
  ports:
  - port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: game-udp-preview
spec:
  selector:
    app: game
  ports:
  - port: 7777
    targetPort: 7777
    protocol: UDP
