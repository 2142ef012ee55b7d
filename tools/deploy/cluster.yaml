# One world on three nodes. It needs your own image, a PostgreSQL 15 or later, and:
#   kubectl create secret generic epicycle --from-literal=secret="$(openssl rand -hex 32)" \
#     --from-literal=cluster=postgresql://USER:PASSWORD@HOST/DATABASE
# galaxy-0 starts first, and so hosts everything. Give the others their regions with `epicycle ctl move`.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: galaxy
spec:
  serviceName: galaxy
  replicas: 3
  selector:
    matchLabels: {app: galaxy}
  template:
    metadata:
      labels: {app: galaxy}
    spec:
      terminationGracePeriodSeconds: 90
      securityContext:
        fsGroup: 10001
      containers:
        - name: epicycle
          image: epicycle:0.2.0
          env:
            - name: EPICYCLE_NODE
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: EPICYCLE_CLUSTER
              valueFrom: {secretKeyRef: {name: epicycle, key: cluster}}
            # Players go straight to a node, so each has a machine's port. If they cannot reach that machine's
            # address, give it a name for each pod instead, such as $(EPICYCLE_NODE).example.com:7777.
            - name: HOST_IP
              valueFrom: {fieldRef: {fieldPath: status.hostIP}}
            - {name: EPICYCLE_ADVERTISE, value: "$(HOST_IP):7777"}
            - {name: EPICYCLE_KEEP, value: 20GB}
            - {name: EPICYCLE_LOG_FORMAT, value: json}
            - {name: EPICYCLE_SECRET_FILE, value: /secrets/secret}
          ports:
            - {name: stream, containerPort: 7777, hostPort: 7777, protocol: TCP}
            - {name: datagrams, containerPort: 7777, hostPort: 7777, protocol: UDP}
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
          requests: {storage: 70Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: galaxy
spec:
  clusterIP: None
  selector: {app: galaxy}
  ports:
    - {name: stream, port: 7777, protocol: TCP}
