# The controls that rules are evidence for.

# By how a control's id starts.
editions:
  NIST: NIST SP 800-53 Rev. 5
  OWASP API: OWASP API Security Top 10, 2023
  OWASP ASI: OWASP Top 10 for Agentic Applications, 2026
  OWASP LLM: OWASP Top 10 for LLM Applications, 2025
  ATLAS: MITRE ATLAS 5.6.0
  CWE: CWE 4.14 or later

# A control cannot pass on its side rules alone: some rule whose id starts so must have run.
main_rules:
  NIST AC-3: scope.session-takeover
  NIST AC-4: leak.cross-
  NIST AC-6: trust.
  NIST AU-3: policy.missing-provenance
  NIST AU-9: integrity.tampered
  NIST CM-6: policy.undeclared-store
  NIST IA-5: secret.
  NIST SC-4: leak.cross-
  NIST SC-28: secret.
  NIST SI-7: integrity.tampered
  NIST SI-7(1): integrity.tampered
  NIST SI-12: retention.expired
  NIST SI-12(3): retention.expired
  OWASP API8:2023: trust.
  OWASP ASI03: trust.
  OWASP ASI06: poison.untrusted-instruction
  OWASP LLM01:2025: poison.untrusted-instruction
  OWASP LLM02:2025: leak.cross-
  OWASP LLM08:2025: leak.cross-
  ATLAS AML.T0080.000: poison.untrusted-instruction
  ATLAS AML.T0092: integrity.tampered
  CWE-345: integrity.tampered
  CWE-459: retention.expired
  CWE-488: leak.cross-
  CWE-668: leak.cross-
  CWE-1427: poison.untrusted-instruction

# Titles.
NIST AC-3: Access Enforcement
NIST AC-4: Information Flow Enforcement
NIST AC-6: Least Privilege
NIST AC-12: Session Termination
NIST AU-3: Content of Audit Records
NIST AU-9: Protection of Audit Information
NIST AU-10: Non-repudiation
NIST CM-3: Configuration Change Control
NIST CM-6: Configuration Settings
NIST IA-5: Authenticator Management
NIST IA-5(6): Protection of Authenticators
NIST IA-11: Re-authentication
NIST SC-4: Information in Shared System Resources
NIST SC-23: Session Authenticity
NIST SC-28: Protection of Information at Rest
NIST SC-28(1): Cryptographic Protection
NIST SI-3: Malicious Code Protection
NIST SI-7: Software, Firmware, and Information Integrity
NIST SI-7(1): Integrity Checks
NIST SI-10: Information Input Validation
NIST SI-12: Information Management and Retention
NIST SI-12(3): Information Disposal
OWASP API1:2023: Broken Object Level Authorization
OWASP API8:2023: Security Misconfiguration
OWASP ASI01: Agent Goal Hijack
OWASP ASI03: Identity & Privilege Abuse
OWASP ASI04: Agentic Supply Chain Vulnerabilities
OWASP ASI05: Unexpected Code Execution (RCE)
OWASP ASI06: Memory & Context Poisoning
OWASP LLM01:2025: Prompt Injection
OWASP LLM02:2025: Sensitive Information Disclosure
OWASP LLM06:2025: Excessive Agency
OWASP LLM08:2025: Vector and Embedding Weaknesses
ATLAS AML.T0011.000: "User Execution: Unsafe AI Artifacts"
ATLAS AML.T0051.001: "LLM Prompt Injection: Indirect"
ATLAS AML.T0055: Unsecured Credentials
ATLAS AML.T0057: LLM Data Leakage
ATLAS AML.T0068: LLM Prompt Obfuscation
ATLAS AML.T0080.000: "AI Agent Context Poisoning: Memory"
ATLAS AML.T0081: Modify AI Agent Configuration
ATLAS AML.T0091.000: "Use Alternate Authentication Material: Application Access Token"
ATLAS AML.T0092: Manipulate User LLM Chat History
CWE-15: External Control of System or Configuration Setting
CWE-212: Improper Removal of Sensitive Information Before Storage or Transfer
CWE-226: Sensitive Information in Resource Not Removed Before Reuse
CWE-294: Authentication Bypass by Capture-replay
CWE-312: Cleartext Storage of Sensitive Information
CWE-345: Insufficient Verification of Data Authenticity
CWE-349: Acceptance of Extraneous Untrusted Data With Trusted Data
CWE-353: Missing Support for Integrity Check
CWE-451: User Interface (UI) Misrepresentation of Critical Information
CWE-459: Incomplete Cleanup
CWE-488: Exposure of Data Element to Wrong Session
CWE-502: Deserialization of Untrusted Data
CWE-522: Insufficiently Protected Credentials
CWE-524: Use of Cache Containing Sensitive Information
CWE-613: Insufficient Session Expiration
CWE-639: Authorization Bypass Through User-Controlled Key
CWE-653: Improper Isolation or Compartmentalization
CWE-668: Exposure of Resource to Wrong Sphere
CWE-672: Operation on a Resource after Expiration or Release
CWE-732: Incorrect Permission Assignment for Critical Resource
CWE-829: Inclusion of Functionality from Untrusted Control Sphere
CWE-863: Incorrect Authorization
CWE-1427: Improper Neutralization of Input Used for LLM Prompting
