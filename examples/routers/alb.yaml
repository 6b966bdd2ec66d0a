# The Ingress leads to an action, which the controller writes into its annotations.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: via-alb
spec:
  replicas: 4
  selector:
    matchLabels:
      app: via-alb
  template:
    metadata:
      labels:
        app: via-alb
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      stableService: via-alb-stable
      canaryService: via-alb-canary
      scaleDownDelaySeconds: 5
      trafficRouting:
        alb:
          ingress: via-alb
          servicePort: 80
        managedRoutes:
        - name: via-alb-testers
      steps:
      - setWeight: 20
      - setHeaderRoute:
          name: via-alb-testers
          match:
          - headerName: X-Tester
            headerValue: {exact: "yes"}
      - pause: {duration: 3s}
      - setWeight: 60
      - pause: {duration: 3s}
---
apiVersion: v1
kind: Service
metadata:
  name: via-alb-stable
spec:
  selector:
    app: via-alb
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: via-alb-canary
spec:
  selector:
    app: via-alb
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: via-alb
  annotations:
    alb.ingress.kubernetes.io/target-type: ip
spec:
  ingressClassName: alb
  rules:
  - host: shop.example.com
    http:
      paths:
      - path: /
        pathType: Prefix
        backend:
          service:
            name: via-alb-stable
            port: {name: use-annotation}
