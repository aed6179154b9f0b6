package veilway

import veilway.bridge.Call
import veilway.bridge.FaceCall
import veilway.bridge.Value
import java.util.UUID

/** The app's on-device model. Enrolment, logins and the operator's calibration need the same one. */
public fun interface FaceEmbedder<in Image> {
    /** The 128 to 512 values for the one face in [image]. */
    public suspend fun embed(image: Image): FloatArray
}

/** The outcome of an attempt. [assertion] is a JWT for [nonce], which the app's backend must check. */
public class Login internal constructor(public val nonce: String, public val assertion: String?) {
    public val accepted: Boolean get() = assertion != null
}

/** One user's face on this device. Telling a face from its photograph is the app's job. */
public class Face internal constructor(
    private val driver: Driver,
    private val user: String,
    private val model: String,
    private val grant: (suspend (String) -> String)?,
) {
    /** Stores an encrypted template, or replaces this device's. It takes an `enrol` grant. */
    public suspend fun enrol(embedding: FloatArray) {
        run(FaceCall.Enrol(embedding.map(Float::toDouble), grantFor("enrol")))
    }

    /** Tries a face. [nonce] should come from the app's backend. */
    public suspend fun verify(embedding: FloatArray, nonce: String = UUID.randomUUID().toString()): Login =
        Login(nonce, (run(FaceCall.Verify(embedding.map(Float::toDouble), nonce)) as? Value.Text)?.text)

    /** Has the platform forget the failed attempts. It takes an `unlock` grant. */
    public suspend fun unlock() {
        run(FaceCall.Unlock(grantFor("unlock")))
    }

    /** Deletes this device's template and key. It takes a `delete` grant. */
    public suspend fun delete() {
        run(FaceCall.Delete(grantFor("delete")))
    }

    /** What a trusted party needs to attest a template. None of it is secret. */
    public suspend fun attestationRequest(): ByteArray = (run(FaceCall.AttestationRequest) as Value.Bytes).bytes

    /** As [enrol], with that party's answer. Keep no copy: the key here opens it. */
    public suspend fun enrolAttested(attestation: ByteArray) {
        run(FaceCall.EnrolAttested(attestation, grantFor("enrol")))
    }

    private suspend fun run(call: FaceCall) = driver.run(Call.Face(user, model, call))

    private suspend fun grantFor(action: String) = grant?.invoke(action)
        ?: throw VeilwayException.InvalidInput("to $action takes a grant: pass one to `client.face`")
}
