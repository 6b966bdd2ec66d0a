# Two Services take turns at being stable, so that no pod has to move to another target group at promotion.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: pingpong
spec:
  replicas: 2
  selector:
    matchLabels:
      app: pingpong
  template:
    metadata:
      labels:
        app: pingpong
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      pingPong:
        pingService: pingpong-ping
        pongService: pingpong-pong
      scaleDownDelaySeconds: 5
      trafficRouting:
        alb:
          ingress: pingpong
          rootService: pingpong
          servicePort: 80
      steps:
      - setWeight: 50
      - pause: {duration: 3s}
---
apiVersion: v1
kind: Service
metadata:
  name: pingpong-ping
spec:
  selector:
    app: pingpong
  ports:
  - port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: pingpong-pong
spec:
  selector:
    app: pingpong
  ports:
  - port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: pingpong
spec:
  selector:
    app: pingpong
  ports:
  - port: 80
    targetPort: 8080
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: pingpong
spec:
  ingressClassName: alb
  rules:
  - host: pingpong.example.com
    http:
      paths:
      - path: /
        pathType: Prefix
        backend:
          service:
            name: pingpong
            port:
              name: use-annotation
