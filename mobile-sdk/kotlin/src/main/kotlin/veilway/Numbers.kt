package veilway

import veilway.bridge.normaliseNumbers

/** Distinct numbers in E.164, and the entries that are no full-length numbers. */
public data class Numbers(val numbers: List<String>, val skipped: List<String>)

/** Keeps every number that could be a full one, assigned or not, and no short code. [region] is such as US. */
public fun normalise(entries: List<String>, region: String): Numbers =
    with(bridged { normaliseNumbers(entries, region) }) { Numbers(numbers, skipped) }
