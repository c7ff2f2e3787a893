# Alerts go nowhere until test/lab installs Inquest and routes them to its gateway.
route: {receiver: nobody}
receivers: [{name: nobody}]
