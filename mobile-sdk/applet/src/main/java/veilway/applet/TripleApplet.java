package veilway.applet;

import javacard.framework.APDU;
import javacard.framework.Applet;
import javacard.framework.ISO7816;
import javacard.framework.ISOException;
import javacard.framework.JCSystem;
import javacard.framework.Util;
import javacard.security.AESKey;
import javacard.security.ECPublicKey;
import javacard.security.KeyAgreement;
import javacard.security.KeyBuilder;
import javacard.security.KeyPair;
import javacard.security.MessageDigest;
import javacard.security.RandomData;
import javacardx.crypto.Cipher;

/**
 * Deals multiplication triples to the phone that holds the card, and to one guest.
 *
 * <p>A sequence is begun, read to its end, and released. The guest's seed leaves once, sealed, and
 * lives only in memory that a reset clears. The card must have P-256 as its 256-bit curve, and must
 * check that a point is on it.
 */
public final class TripleApplet extends Applet {
    private static final byte PUBLIC_KEY = 1, BEGIN = 2, NEXT = 3, RELEASE = 4;
    private static final short BLOCK = 16, POINT = 65, DIGEST = 32, REPLY = 128;
    private static final byte SMALLEST = 12, LARGEST = 24;

    // The seeds are the host's and the guest's. Each has the streams a, b and c.
    private static final short HOST_A = 0, HOST_B = 1, GUEST_A = 3, GUEST_B = 4, GUEST_C = 5;

    // In `state`: the sequence's size as a power of two, or 0, and the replies so far.
    private static final short SIZE = 0, DONE = 1;

    private final KeyPair identity = new KeyPair(KeyPair.ALG_EC_FP, KeyBuilder.LENGTH_EC_FP_256);
    private final KeyAgreement agreement = KeyAgreement.getInstance(KeyAgreement.ALG_EC_SVDP_DH_PLAIN, false);
    private final MessageDigest sha256 = MessageDigest.getInstance(MessageDigest.ALG_SHA_256, false);
    private final RandomData random = RandomData.getInstance(RandomData.ALG_KEYGENERATION);
    private final Cipher aes = Cipher.getInstance(Cipher.ALG_AES_BLOCK_128_ECB_NOPAD, false);
    private final AESKey key = (AESKey) KeyBuilder.buildKey(
            KeyBuilder.TYPE_AES_TRANSIENT_DESELECT, KeyBuilder.LENGTH_AES_128, false);

    private final short[] state = JCSystem.makeTransientShortArray((short) 2, JCSystem.CLEAR_ON_DESELECT);
    private final byte[] seeds = memory((short) (2 * BLOCK));
    private final byte[] streamKeys = memory((short) (6 * BLOCK));
    private final byte[] counters = memory(REPLY);
    private final byte[] work = memory((short) (2 * REPLY));

    private TripleApplet() {
        identity.genKeyPair();
    }

    public static void install(byte[] parameters, short offset, byte length) {
        new TripleApplet().register();
    }

    @Override
    public void process(APDU apdu) {
        if (selectingApplet()) {
            return;
        }
        byte[] buffer = apdu.getBuffer();
        short length = 0;
        switch (buffer[ISO7816.OFFSET_INS]) {
            case PUBLIC_KEY:
                length = ((ECPublicKey) identity.getPublic()).getW(buffer, (short) 0);
                break;
            case BEGIN:
                length = begin(buffer);
                break;
            case NEXT:
                length = next(buffer);
                break;
            case RELEASE:
                require(apdu.setIncomingAndReceive() == POINT, ISO7816.SW_WRONG_LENGTH);
                length = release(buffer);
                break;
            default:
                ISOException.throwIt(ISO7816.SW_INS_NOT_SUPPORTED);
        }
        apdu.setOutgoingAndSend((short) 0, length);
    }

    /** Draws both seeds, and gives the host's. */
    private short begin(byte[] buffer) {
        byte size = buffer[ISO7816.OFFSET_P1];
        require(size >= SMALLEST && size <= LARGEST, ISO7816.SW_INCORRECT_P1P2);
        random.nextBytes(seeds, (short) 0, (short) (2 * BLOCK));
        count((short) 0);
        for (short side = 0; side < 2; side++) {
            encrypt(seeds, side, (short) (3 * BLOCK), streamKeys, (short) (side * 3 * BLOCK));
        }
        state[SIZE] = size;
        state[DONE] = 0;
        return Util.arrayCopyNonAtomic(seeds, (short) 0, buffer, (short) 0, BLOCK);
    }

    /** The host's c for the next 1,024 triples: a·b, less the guest's c. */
    private short next(byte[] buffer) {
        require(state[SIZE] != 0 && state[DONE] < replies(), ISO7816.SW_CONDITIONS_NOT_SATISFIED);
        count(state[DONE]++);
        encrypt(streamKeys, HOST_A, REPLY, buffer, (short) 0);
        encrypt(streamKeys, GUEST_A, REPLY, work, (short) 0);
        for (short at = 0; at < REPLY; at++) {
            work[at] ^= buffer[at];
        }
        encrypt(streamKeys, HOST_B, REPLY, buffer, (short) 0);
        encrypt(streamKeys, GUEST_B, REPLY, work, REPLY);
        for (short at = 0; at < REPLY; at++) {
            work[at] &= (byte) (buffer[at] ^ work[(short) (REPLY + at)]);
        }
        encrypt(streamKeys, GUEST_C, REPLY, buffer, (short) 0);
        for (short at = 0; at < REPLY; at++) {
            buffer[at] ^= work[at];
        }
        return REPLY;
    }

    /** A nonce, the guest's seed under a pad, and a tag. The sequence is over before any is made. */
    private short release(byte[] buffer) {
        require(state[SIZE] != 0 && state[DONE] == replies(), ISO7816.SW_CONDITIONS_NOT_SATISFIED);
        work[(short) (DIGEST + 1)] = (byte) state[SIZE];
        state[SIZE] = 0;
        agreement.init(identity.getPrivate());
        agreement.generateSecret(buffer, ISO7816.OFFSET_CDATA, POINT, work, (short) 0);

        random.nextBytes(buffer, (short) 0, BLOCK);
        hash((byte) 0, buffer, BLOCK);
        for (short at = 0; at < BLOCK; at++) {
            buffer[(short) (BLOCK + at)] = (byte) (seeds[(short) (BLOCK + at)] ^ work[(short) (REPLY + at)]);
        }
        hash((byte) 1, buffer, (short) (2 * BLOCK));
        return Util.arrayCopyNonAtomic(work, REPLY, buffer, (short) (2 * BLOCK), BLOCK);
    }

    /** Of the shared secret, the purpose, the size and these bytes, into the second half of `work`. */
    private void hash(byte purpose, byte[] bytes, short length) {
        work[DIGEST] = purpose;
        sha256.update(work, (short) 0, (short) (DIGEST + 2));
        sha256.doFinal(bytes, (short) 0, length, work, REPLY);
    }

    /** Sets the eight little-endian counters of a reply. */
    private void count(short reply) {
        for (short block = 0; block < 8; block++) {
            short at = (short) (block * BLOCK);
            counters[at] = (byte) (reply << 3 | block);
            counters[(short) (at + 1)] = (byte) (reply >> 5);
            counters[(short) (at + 2)] = (byte) (reply >> 13);
        }
    }

    private void encrypt(byte[] keys, short which, short length, byte[] out, short offset) {
        key.setKey(keys, (short) (which * BLOCK));
        aes.init(key, Cipher.MODE_ENCRYPT);
        aes.doFinal(counters, (short) 0, length, out, offset);
    }

    private short replies() {
        return (short) (1 << (short) (state[SIZE] - 10));
    }

    private static byte[] memory(short length) {
        return JCSystem.makeTransientByteArray(length, JCSystem.CLEAR_ON_DESELECT);
    }

    private static void require(boolean holds, short status) {
        if (!holds) {
            ISOException.throwIt(status);
        }
    }
}
