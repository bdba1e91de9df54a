"""Worlds that can only be reset and stepped: loading a user's code, holding it to the protocol, and inspecting it."""
