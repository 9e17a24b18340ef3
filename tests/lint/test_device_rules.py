"""A pod's ResourceClaims, and the selectors of claims, templates and classes."""

import yaml

from claim_objects import attribute, claim_template, claiming, device_claim, devices
from cluster_objects import vcjob
from lint_case import LintTest

INVALID = "invalid-device-selector"


def text_of(*items):
    return yaml.safe_dump_all(items, width=1000)


class DeviceRules(LintTest):
    def test_selectors_wherever_they_stand(self):
        wrong = devices(1, attribute("model") + " = 'H100'")
        old = device_claim(wrong) | {"apiVersion": "resource.k8s.io/v1beta1"}
        (request,) = old["spec"]["devices"]["requests"]
        request |= request.pop("exactly")
        for item in (claim_template(wrong), claim_template([devices(), wrong]), old):
            self.assertRules(text_of(item), INVALID)

    def test_what_is_outside_the_subset_is_silent(self):
        for expression in ("url(device.driver).getHost() == ''", "1u == 1u"):
            self.assertRules(text_of(claim_template(devices(1, expression))))

    def test_a_selector_that_a_template_decides_is_silent(self):
        plain = text_of(claim_template(devices(1, "SELECTOR")))
        for selector in (
            "${SELECTOR}",
            "device.driver == ${DRIVER}",
            "|\n              a {{ .op }} b",
        ):
            self.assertRules(plain.replace("SELECTOR", selector))

    def test_references_to_claims_and_templates(self):
        template = claim_template(name="h100-gpus")
        for pod, rules in (
            (claiming("h100-gpus"), []),
            (claiming("made-elsewhere"), []),
            (claiming("h100-gpsu"), ["near-miss-reference"]),
            (claiming("h100-gpus", shared=True), ["near-miss-reference"]),
        ):
            self.assertRules(text_of(template, vcjob(pod=pod)), *rules)

    def test_a_claim_for_another_device_may_be_shared_and_unlisted(self):
        pod = claiming()
        pod["spec"]["resourceClaims"].append({"name": "nic", "resourceClaimName": "rdma"})
        self.assertRules(text_of(vcjob(pod=pod)))
        self.assertRules(text_of(vcjob(replicas=1, pod=claiming(shared=True))))
