apiVersion: inquest.dev/v1alpha1
kind: Investigation
metadata:
  name: checkout-500s
spec:
  # With no target, the whole namespace is examined.
  title: Checkout returns 500s
