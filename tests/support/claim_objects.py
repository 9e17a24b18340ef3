"""Devices, volumes, and the claims on both."""

from cluster_objects import HOST, manifest, present, template

DRIVER = "gpu.example.com"
DEVICES = "resource.k8s.io/v1"
ZONE = "topology.kubernetes.io/zone"
NO_PROVISIONER = "kubernetes.io/no-provisioner"


def attribute(name):
    return f"device.attributes['{DRIVER}'].{name}"


def memory_of_at_least(size):
    return f"device.capacity['{DRIVER}'].memory.compareTo(quantity('{size}')) >= 0"


def selectors(*expressions):
    return [{"cel": {"expression": expression}} for expression in expressions]


def device_class(name=DRIVER, **spec):
    spec |= {"selectors": selectors(f"device.driver == '{DRIVER}'")}
    return manifest(DEVICES, "DeviceClass", name, spec=spec)


def taint_rule(selector, name="host-repair", effect="NoSchedule"):
    spec = {"taint": {"key": "repair", "effect": effect}} | present(deviceSelector=selector)
    return manifest("resource.k8s.io/v1alpha3", "DeviceTaintRule", name, spec=spec)


def device_slice(node, count=4, memory="81559Mi", more=None, generation=1, **attributes):
    """Devices in two NUMA nodes. With no node, every node reaches them."""
    shared = {name: {"string": value} for name, value in attributes.items()}
    devices = [
        {"name": f"gpu-{i}", "attributes": {"numa": {"int": i % 2}} | shared}
        | {"capacity": {"memory": {"value": memory}}}
        | (more or {})
        for i in range(count)
    ]
    pool = {"name": node or "fabric", "generation": generation, "resourceSliceCount": 1}
    spec = {"driver": DRIVER, "pool": pool, "devices": devices}
    spec |= {"nodeName": node} if node else {"allNodes": True}
    return manifest(DEVICES, "ResourceSlice", f"{pool['name']}-{generation}", spec=spec)


def devices(count=2, *expressions, **fields):
    """One way to meet a request. A count of None asks for all."""
    amount = {"count": count} if count else {"allocationMode": "All"}
    return {"deviceClassName": DRIVER, "selectors": selectors(*expressions)} | amount | fields


def claim_spec(*requests, constraints=None):
    """A request that is a list gives alternatives."""
    listed = [
        {"name": f"r{i}", "firstAvailable": [o | {"name": f"o{n}"} for n, o in enumerate(request)]}
        if isinstance(request, list)
        else {"name": f"r{i}", "exactly": request}
        for i, request in enumerate(requests or [devices()])
    ]
    return {"devices": present(requests=listed, constraints=constraints)}


def claim_template(*requests, name="gpus", **fields):
    spec = {"spec": claim_spec(*requests, **fields)}
    return manifest(DEVICES, "ResourceClaimTemplate", name, "ml", spec=spec)


def device_claim(*requests, name="gpus", namespace="ml"):
    return manifest(DEVICES, "ResourceClaim", name, namespace, spec=claim_spec(*requests))


def claiming(name="gpus", shared=False, **fields):
    """A pod template that claims devices."""
    use = {"name": "gpu", "resourceClaimName" if shared else "resourceClaimTemplateName": name}
    pod = template(gpu=0, resourceClaims=[use], **fields)
    pod["spec"]["containers"][0]["resources"]["claims"] = [{"name": "gpu"}]
    return pod


def only_on(value, key=HOST):
    expression = {"key": key, "operator": "In", "values": [value]}
    return {"nodeSelectorTerms": [{"matchExpressions": [expression]}]}


def storage_class(name="fast", waits=False, provisioner=NO_PROVISIONER, **fields):
    mode = "WaitForFirstConsumer" if waits else "Immediate"
    fields |= {"provisioner": provisioner, "volumeBindingMode": mode}
    return manifest("storage.k8s.io/v1", "StorageClass", name, **fields)


def volume(name="pv", size="1Ti", mode="ReadWriteMany", on=None, labels=None, **fields):
    spec = {"capacity": {"storage": size}, "accessModes": [mode], "storageClassName": "fast"}
    spec |= {"csi": {"driver": "disk.example.com", "volumeHandle": name}}
    spec |= present(nodeAffinity=on and {"required": on}) | fields
    return manifest("v1", "PersistentVolume", name, None, labels, spec=spec)


def volume_request(mode="ReadWriteMany", storage_class="fast", **fields):
    spec = {"accessModes": [mode], "resources": {"requests": {"storage": "500Gi"}}}
    return spec | present(storageClassName=storage_class) | fields


def volume_claim(name="data", **fields):
    return manifest("v1", "PersistentVolumeClaim", name, "ml", spec=volume_request(**fields))


def mounting(claim="data", **fields):
    """A pod template that mounts a claim; or, given a claim's spec, an ephemeral volume."""
    source = {"persistentVolumeClaim": {"claimName": claim}}
    if isinstance(claim, dict):
        source = {"ephemeral": {"volumeClaimTemplate": {"spec": claim}}}
    mounts = {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}
    return template(volumes=[{"name": "data"} | source], container=mounts, **fields)
