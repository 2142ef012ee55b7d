# Short-lived worlds under Agones. Each starts afresh, and ends five minutes after its last player has left.
# It needs your own image, and: kubectl create secret generic epicycle --from-literal=secret="$(openssl rand -hex 32)"
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: epicycle
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          protocol: TCPUDP
          containerPort: 7777
      counters:
        players:
          count: 0
          capacity: 1000
      template:
        spec:
          securityContext:
            fsGroup: 10001
          containers:
            - name: epicycle
              image: epicycle:0.2.0
              env:
                - {name: EPICYCLE_WORLD, value: demo}
                # All share one key, so a token must name its world: its aud is the game server's name, which is the pod's.
                - name: EPICYCLE_AUDIENCE
                  valueFrom: {fieldRef: {fieldPath: metadata.name}}
                - {name: EPICYCLE_IDLE, value: 5m}
                - {name: EPICYCLE_KEEP, value: 500MB}
                - {name: EPICYCLE_LOG_FORMAT, value: json}
                - {name: EPICYCLE_SECRET_FILE, value: /secrets/secret}
              volumeMounts:
                - {name: save, mountPath: /data}
                - {name: secrets, mountPath: /secrets, readOnly: true}
              resources:
                requests: {cpu: 500m, memory: 256Mi}
                limits: {memory: 1Gi}
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
          volumes:
            - {name: save, emptyDir: {}}
            - {name: secrets, secret: {secretName: epicycle}}
---
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: epicycle
spec:
  fleetName: epicycle
  policy:
    type: Buffer
    buffer:
      bufferSize: 2
      minReplicas: 2
      maxReplicas: 50
