package veilway.applet;

import com.licel.jcardsim.base.Simulator;
import com.licel.jcardsim.utils.AIDUtil;
import java.io.PrintStream;
import java.util.HexFormat;
import java.util.Scanner;

/** The applet in jCardSim. Each line of input is a command in hexadecimal, and gets a line back. */
public final class SimulatedCard {
    public static void main(String[] arguments) {
        PrintStream replies = System.out;
        System.setOut(System.err);
        System.setProperty("com.licel.jcardsim.randomdata.secure", "1");
        Simulator card = new Simulator();
        card.installApplet(AIDUtil.create("F05665696C776179"), TripleApplet.class);
        for (Scanner commands = new Scanner(System.in); commands.hasNextLine(); ) {
            replies.println(HexFormat.of().formatHex(card.transmitCommand(HexFormat.of().parseHex(commands.nextLine()))));
        }
    }
}
