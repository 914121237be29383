"""Documents, trees and relations. Needs only the standard library."""
