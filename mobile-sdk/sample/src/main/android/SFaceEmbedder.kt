package sample

import android.graphics.Bitmap
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.sync.Mutex
import kotlinx.coroutines.sync.withLock
import kotlinx.coroutines.withContext
import org.opencv.core.Core
import org.opencv.core.CvType
import org.opencv.core.Mat
import org.opencv.core.Size
import org.opencv.imgproc.Imgproc
import org.opencv.objdetect.FaceDetectorYN
import org.opencv.objdetect.FaceRecognizerSF
import veilway.FaceEmbedder
import java.io.File
import java.nio.ByteBuffer

/** OpenCV's YuNet finds the face in an upright picture, and its SFace gives 128 values. */
class SFaceEmbedder(yunet: File, sface: File) : FaceEmbedder<Bitmap> {
    private val detector = FaceDetectorYN.create(yunet.path, "", Size(320.0, 320.0))
    private val recogniser = FaceRecognizerSF.create(sface.path, "")
    private val turn = Mutex()

    override suspend fun embed(image: Bitmap): FloatArray = turn.withLock {
        withContext(Dispatchers.Default) { compute(image) }
    }

    private fun compute(image: Bitmap): FloatArray {
        val scale = minOf(1.0, 640.0 / maxOf(image.width, image.height))
        val small = Bitmap.createScaledBitmap(
            image.copy(Bitmap.Config.ARGB_8888, false),
            (scale * image.width).toInt(),
            (
                scale *
                    image.height
                ).toInt(),
            true,
        )
        val matrices = listOf(Mat(small.height, small.width, CvType.CV_8UC4), Mat(), Mat(), Mat())
        val (pixels, faces, aligned, feature) = matrices
        try {
            pixels.put(0, 0, ByteBuffer.allocate(small.byteCount).also(small::copyPixelsToBuffer).array())
            Imgproc.cvtColor(pixels, pixels, Imgproc.COLOR_RGBA2BGR)
            detector.inputSize = pixels.size()
            detector.detect(pixels, faces)
            require(faces.rows() == 1) { "The picture must show one face, and shows ${faces.rows()}." }
            recogniser.alignCrop(pixels, faces.row(0), aligned)
            recogniser.feature(aligned, feature)
            Core.normalize(feature, feature)
            return FloatArray(feature.cols()).also { feature.get(0, 0, it) }
        } finally {
            matrices.forEach(Mat::release)
        }
    }
}
