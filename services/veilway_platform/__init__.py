"""What the gateway and the workers share: jobs, stacks, the store and its ledger, and metering."""
