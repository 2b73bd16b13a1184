"""Stand-ins for the payment providers, on loopback. They share no code with our clients."""
