# One lasting world on a volume, without Agones. The volume must be a block device: SQLite's log does not work over NFS.
# It needs your own image, and: kubectl create secret generic epicycle --from-literal=secret="$(openssl rand -hex 32)"
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: world
spec:
  serviceName: world
  replicas: 1
  selector:
    matchLabels: {app: world}
  template:
    metadata:
      labels: {app: world}
    spec:
      terminationGracePeriodSeconds: 90
      securityContext:
        fsGroup: 10001
      containers:
        - name: epicycle
          image: epicycle:0.2.0
          env:
            - {name: EPICYCLE_DRAIN, value: 30s}
            - {name: EPICYCLE_KEEP, value: 20GB}
            - {name: EPICYCLE_LOG_FORMAT, value: json}
            - {name: EPICYCLE_SECRET_FILE, value: /secrets/secret}
          ports:
            - {name: stream, containerPort: 7777, protocol: TCP}
            - {name: datagrams, containerPort: 7777, protocol: UDP}
          livenessProbe:
            httpGet: {path: /healthz, port: stream}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: stream}
            timeoutSeconds: 5
          volumeMounts:
            - {name: save, mountPath: /data}
            - {name: scratch, mountPath: /tmp}
            - {name: secrets, mountPath: /secrets, readOnly: true}
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
      volumes:
        - {name: scratch, emptyDir: {}}
        - {name: secrets, secret: {secretName: epicycle}}
  volumeClaimTemplates:
    - metadata:
        name: save
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          # Room for the save, and for its backup when an upgrade migrates it.
          requests: {storage: 70Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: world
spec:
  type: LoadBalancer
  selector: {app: world}
  ports:
    - {name: stream, port: 7777, protocol: TCP}
    - {name: datagrams, port: 7777, protocol: UDP}
