"""The group, hashes, signatures, the encrypted deck and its proofs, as protocol/proofs.md sets them out.

May import no other package of ours. It knows nothing of the rules or of peers.
"""
