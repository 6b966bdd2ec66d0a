# A canary behind ingress-nginx. The new version gets a fifth of the requests, and more only once a check has passed.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: shop
spec:
  replicas: 5
  selector:
    matchLabels:
      app: shop
  template:
    metadata:
      labels:
        app: shop
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      stableService: shop-stable
      canaryService: shop-canary
      scaleDownDelaySeconds: 5
      trafficRouting:
        nginx:
          stableIngress: shop
      steps:
      - setWeight: 20
      - analysis: # A failure aborts the update, and all traffic goes back to the stable version.
          templates:
          - templateName: shop-smoke-test
          args:
          - name: service
            value: shop-canary
      - setWeight: 60
      - pause: {duration: 3s}
---
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: shop-smoke-test
spec:
  args:
  - name: service
  metrics:
  - name: smoke-test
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
  name: shop-stable
spec:
  selector:
    app: shop
  ports:
  - port: 80
    targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: shop-canary
spec:
  selector:
    app: shop
  ports:
  - port: 80
    targetPort: 8080
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: shop
spec:
  ingressClassName: nginx
  rules:
  - host: shop.example.com
    http:
      paths:
      - path: /
        pathType: Prefix
        backend:
          service:
            name: shop-stable
            port:
              number: 80
