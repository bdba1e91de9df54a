"""Bloch and Laird's learner: GQ(lambda) on a relational tile coding that specializes and respecializes."""
