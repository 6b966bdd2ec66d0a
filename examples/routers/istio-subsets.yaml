# Istio splits between two subsets of one Service.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: via-subsets
spec:
  replicas: 4
  selector:
    matchLabels:
      app: via-subsets
  template:
    metadata:
      labels:
        app: via-subsets
    spec:
      containers:
      - name: web
        image: nginxinc/nginx-unprivileged:1.27
        ports:
        - containerPort: 8080
  strategy:
    canary:
      scaleDownDelaySeconds: 5
      trafficRouting:
        istio:
          virtualService:
            name: via-subsets
            routes: [main]
          destinationRule:
            name: via-subsets
            stableSubsetName: stable
            canarySubsetName: canary
      steps:
      - setWeight: 20
      - pause: {duration: 3s}
      - setWeight: 60
      - pause: {duration: 3s}
---
apiVersion: v1
kind: Service
metadata:
  name: via-subsets
spec:
  selector:
    app: via-subsets
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: networking.istio.io/v1beta1
kind: VirtualService
metadata:
  name: via-subsets
spec:
  hosts: [via-subsets]
  http:
  - name: main
    route:
    - destination: {host: via-subsets, subset: stable}
      weight: 100
    - destination: {host: via-subsets, subset: canary}
      weight: 0
---
apiVersion: networking.istio.io/v1beta1
kind: DestinationRule
metadata:
  name: via-subsets
spec:
  host: via-subsets
  subsets:
  - name: stable
    labels: {app: via-subsets}
  - name: canary
    labels: {app: via-subsets}
