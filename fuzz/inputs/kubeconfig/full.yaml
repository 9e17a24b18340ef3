kind: Config
current-context: a
contexts:
- name: a
  context: {cluster: c, user: u, namespace: "10.0.0.0/8,.example:443,[fd00::1],fd00::/64"}
clusters:
- name: c
  cluster:
    server: https://u:p@192.0.2.1:6443/k8s/
    certificate-authority-data: LS0tLS1CRUdJTg==
    proxy-url: socks5://proxy.example:1080
users:
- name: u
  user:
    client-key: keys/a.pem
    exec: {apiVersion: client.authentication.k8s.io/v1, command: ./login}
