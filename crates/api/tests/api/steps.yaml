# Every kind of step, with the fields whose encoding changed in Argo Rollouts v1.9.
steps:
  - setWeight: 0
  - pause: {duration: 10}
  - pause: {duration: 1m}
  - setCanaryScale: {matchTrafficWeight: false, replicas: 0, weight: 5}
  - setHeaderRoute: {match: [{headerValue: {regex: "<a>&"}, headerName: beta}], name: beta}
  - setMirrorRoute: {percentage: 5, name: copy, match: [{headers: {b: {exact: x}, a: {prefix: z}}, path: {prefix: /}, method: {exact: GET}}]}
  - plugin: {name: org/step, config: {z: [1, 2.5], a: true}}
  - analysis:
      measurementRetention: [{limit: 0, metricName: a}]
      dryRun: [{metricName: a}]
      args: [{name: a, value: ""}, {name: b, valueFrom: {podTemplateHashValue: Latest}}]
      templates: [{templateName: a, clusterScope: false}, {templateName: b, clusterScope: true}]
  - experiment:
      duration: 1m
      analyses: [{name: a, templateName: a, clusterScope: false, requiredForCompletion: true}]
      templates: [{name: a, specRef: stable, weight: 0, service: {}, selector: {matchLabels: {a: b}}}]
