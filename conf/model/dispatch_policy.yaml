name: dispatch_policy
hidden: 12
