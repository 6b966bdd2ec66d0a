# Generated from crates/api by: UPDATE_CRDS=1 cargo test -p tidegate-api crds
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: releases.delivery.tidegate
spec:
  group: delivery.tidegate
  names:
    kind: Release
    listKind: ReleaseList
    plural: releases
    shortNames: []
    singular: release
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - description: The Rollout's name
      jsonPath: .spec.rollout
      name: Rollout
      type: string
    - description: Its revision
      jsonPath: .spec.revision
      name: Revision
      type: integer
    - description: How the attempt ended
      jsonPath: .status.outcome
      name: Outcome
      type: string
    - description: The time since its creation
      jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          A Release is the record of one attempt to update a Rollout. The controller
          writes it.
        properties:
          apiVersion:
            description: delivery.tidegate/v1alpha1
            type: string
          kind:
            description: Release
            type: string
          metadata:
            type: object
          spec:
            description: What was to be released.
            properties:
              author:
                description: Who changed the pod template.
                properties:
                  fieldManager:
                    description: The name that their tool gave itself. It is all that is known without a user.
                    type: string
                  user:
                    description: As the API server knew them.
                    type: string
                type: object
              changeCause:
                description: The Rollout's annotation kubernetes.io/change-cause.
                type: string
              configChanges:
                description: How its configuration differs from that of the stable version.
                items:
                  type: string
                type: array
              configuration:
                description: The copy that stands for each versioned ConfigMap or Secret, as SOURCE=COPY.
                items:
                  type: string
                type: array
              images:
                description: Each container's image, as NAME=IMAGE.
                items:
                  type: string
                type: array
              namesVerified:
                description: >-
                  Set by the admission policy tidegate-names. Without it, whoever may edit the
                  Rollout could have written the user names here.
                type: boolean
              podTemplateHash:
                description: Its pod template hash.
                type: string
              previousRevision:
                description: The revision that was stable.
                format: int64
                type: integer
              revision:
                description: The revision that was tried.
                format: int64
                type: integer
              rollout:
                description: The Rollout's name.
                type: string
              startedAt:
                description: When the attempt began.
                format: date-time
                type: string
              trigger:
                description: >-
                  FirstDeploy, Update, Retry, Rollback, or Resumed for an attempt that began
                  before its record.
                type: string
            required:
            - rollout
            - revision
            - startedAt
            type: object
          status:
            description: >-
              What happened. It is written when the attempt first waits for an approval, and
              when it ends.
            properties:
              events:
                description: What happened, oldest first.
                items:
                  properties:
                    at:
                      description: When the controller saw it.
                      format: date-time
                      type: string
                    by:
                      description: Who did it.
                      properties:
                        fieldManager:
                          description: The name that their tool gave itself. It is all that is known without a user.
                          type: string
                        user:
                          description: As the API server knew them.
                          type: string
                      type: object
                    message:
                      description: What happened.
                      type: string
                    metrics:
                      description: What a gate measured.
                      items:
                        properties:
                          condition:
                            description: What it was judged by.
                            type: string
                          message:
                            description: What the last of them said.
                            type: string
                          name:
                            description: The metric's name.
                            type: string
                          phase:
                            description: Its verdict.
                            type: string
                          values:
                            description: The latest values of measurements that agree with the verdict, oldest first.
                            items:
                              type: string
                            type: array
                        required:
                        - name
                        type: object
                      type: array
                    object:
                      description: The run, Experiment, Approval or policy, as Kind/name.
                      type: string
                    result:
                      description: A gate's phase, or the reason of a wait.
                      type: string
                    steps:
                      description: The steps that were skipped, counted from 1.
                      items:
                        format: int32
                        type: integer
                      type: array
                    type:
                      description: Step, Gate, Command, Skipped, Waited, Approved, Overridden or Ended.
                      type: string
                  required:
                  - at
                  - type
                  type: object
                type: array
              finishedAt:
                description: When it ended.
                format: date-time
                type: string
              omittedEvents:
                description: How many events after the tenth were left out for lack of room.
                format: int32
                type: integer
              outcome:
                description: >-
                  Promoted, Aborted, Superseded, RolledBack or Interrupted. It is absent while
                  the attempt lasts.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
