- name: from enrolling to deleting
  given: [faces]
  steps:
    - {call: verify, with: &owner {user: user, embedding: $owner}, fails: {kind: NotEnrolled}}
    - call: enrol
      with: {user: user, embedding: $enrolled, has_grant: false}
      fails: {kind: InvalidInput, message: to enrol takes a grant}
    - {call: enrol, with: {user: user, embedding: [0.5, 0.25]}, fails: {kind: InvalidInput}}
    - {call: enrol, with: {user: user, embedding: $enrolled, model: other}, fails: {kind: NotFound}}
    - {call: enrol, with: {user: "", embedding: $enrolled}, fails: {kind: InvalidInput, message: a user id}}
    - {call: enrol, with: {user: user, embedding: $enrolled}}
    - call: verify
      with: {user: user, embedding: $owner, nonce: n-1}
      gives: {accepted: true, nonce: n-1}
      keep: {assertion: assertion}
    - {do: read_assertion, with: {assertion: $assertion}, gives: {sub: user, nonce: n-1, device: "*"}}

    - {do: manage, with: {method: PUT, path: /face/policy, body: {free_attempts: 1, back_off_seconds: 600}}}
    - {call: verify, with: {user: user, embedding: $stranger}, gives: {accepted: false, nonce: "*", assertion: null}}
    - {call: verify, with: *owner, fails: {kind: TooSoon, retry_after: "*"}}
    - {do: manage, with: {method: PUT, path: /face/policy, body: {free_attempts: 1, lockout_attempts: 1}}}
    - {call: verify, with: *owner, fails: {kind: LockedOut}}
    - {call: unlock, with: {user: someone-else}, fails: {kind: Authentication}}
    - {call: unlock, with: {user: user}}

    - {call: attestation_request, with: {user: user}, keep: {request: .}}
    - {do: attest, with: {request: $request, embedding: $stranger}, keep: {attestation: .}}
    - {call: enrol_attested, with: {user: user, attestation: "00"}, fails: {kind: InvalidInput, message: no attestation}}
    - {call: enrol_attested, with: {user: user, attestation: $attestation}}
    - {call: verify, with: {user: user, embedding: $stranger}, gives: {accepted: true}}

    - {call: delete, with: {user: user}}
    - {call: verify, with: *owner, fails: {kind: NotEnrolled}}

- name: a template by JL-CF, until its user enrols again
  given: [faces]
  steps:
    - {do: manage, with: {method: PUT, path: /face/policy, body: {protocol: jl-cf}}}
    - {call: enrol, with: &enrolment {user: user, embedding: $enrolled}}
    - {do: manage, with: {method: PUT, path: /face/policy, body: {protocol: ot}}}
    - {call: verify, with: *owner, gives: {accepted: true}}
    - {do: manage, with: &list {method: GET, path: "/face/templates?user=user"}, gives: [{protocol: jl-cf}]}
    - {call: enrol, with: *enrolment}
    - {call: verify, with: *owner, gives: {accepted: true}}
    - {do: manage, with: *list, gives: [{protocol: ot}]}
