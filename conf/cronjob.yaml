# A nightly run in local mode. The image needs the package, the spaCy model and Java. Untested.
apiVersion: batch/v1
kind: CronJob
metadata: {name: sdams}
spec:
  schedule: "0 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      podFailurePolicy:  # A mistake or a refusal would only repeat.
        rules: [{action: FailJob, onExitCodes: {operator: In, values: [2, 3]}}]
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: sdams
              image: IMAGE
              command: [sdams, run, --config, /data/run.toml, --set, "spark.master=local[4]"]
              resources: {requests: {cpu: 4, memory: 12Gi}}
              volumeMounts: [{name: data, mountPath: /data}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: sdams}}]
