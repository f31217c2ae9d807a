"""The group, hashes, signatures, the encrypted deck and its proofs, as protocol/proofs.md sets them out.

Knows nothing of the rules or of peers, and imports no other package of ours.
"""
