# Prometheus alert rules. A Rollout's namespace is `namespace`, or `exported_namespace` where the scrape sets its own.
groups:
  - name: tidegate
    rules:
      - alert: RolloutStuck
        # The waits that nobody has planned. An abort counts only until the stable version is whole again.
        expr: |
          time() - max without (instance, pod) (
            tidegate_rollout_waiting_since_timestamp_seconds{
              reason!~"Aborted|Inspection|Frozen|Unapproved|Group|Paused|Approval|Replicas|TimedPause|Analysis|Experiment|Restart|ScaleDownDelay"
            }
            or
            tidegate_rollout_waiting_since_timestamp_seconds{reason="Aborted"} and ignoring (reason) tidegate_rollout_retreating == 1
          ) > 15 * 60
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: Rollout {{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.name }} is stuck on {{ $labels.reason }}
          description: It has waited for over 15 minutes. `tidegate explain` says why.

      - alert: RolloutOverdue
        expr: max without (instance, pod) (tidegate_rollout_overdue_seconds) > 60
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: Rollout {{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.name }} is past the end of its {{ $labels.reason }}
          description: The controller should have acted over a minute ago. Look at its log.

      - alert: RolloutAnalysisErroring
        # A run with a short interval ends in Error between two scrapes, so those that have just ended count too.
        expr: |
          max without (instance, pod, metric) (tidegate_analysis_run_consecutive_errors) >= 2
          or
          max without (instance, pod, phase) (analysis_run_info{phase="Error"})
            unless max without (instance, pod, phase) (last_over_time(analysis_run_info{phase="Error"}[1h] offset 15m))
        labels:
          severity: warning
        annotations:
          summary: AnalysisRun {{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.name }} cannot measure
          description: Its provider is unreachable, or its query or condition is wrong.

      - alert: RolloutNotificationsFailing
        # The first failure starts a series at 1, which `increase` does not see, and one failure alone is retried.
        expr: |
          sum(increase(tidegate_notifications_dropped_total[15m])) > 0
          or
          sum(increase(notification_send_error[15m])) > 3
        labels:
          severity: warning
        annotations:
          summary: Notifications of Rollouts are failing or lost
          description: The controller's log names the receiver and the cause.

      - alert: RolloutControllerHasNoLeader
        # By job, since each installation has a leader of its own. With shards, each needs one.
        expr: |
          max by (job) (tidegate_leader) == 0
          or
          count by (job) (max by (job, shard) (tidegate_leader) == 1) < min by (job) (tidegate_shards)
          or
          absent(tidegate_leader)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No controller acts on Rollouts
          description: None is scraped, holds the Lease, or can read the cluster. Updates and aborts stand still.

      - alert: RolloutControllerCannotWatch
        # The series goes for a moment at each retry whose list succeeds.
        expr: max without (instance, pod) (max_over_time(tidegate_watch_failing[2m])) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The controller cannot watch the kind {{ $labels.kind }}
          description: It does not see changes to these objects in time, which may include aborts. Its log names the fix.

      - alert: RolloutControllerCannotWrite
        # RolloutStuck reads the status, which may be the very thing that cannot be written.
        expr: time() - max without (instance, pod) (tidegate_reconcile_failing_since_timestamp_seconds) > 5 * 60
        labels:
          severity: critical
        annotations:
          summary: The controller fails on {{ $labels.kind }} {{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.name }}
          description: For over 5 minutes its requests were refused or had no effect, so its status may be outdated. The log has the cause.
